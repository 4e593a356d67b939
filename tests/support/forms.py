"""Reads a page's forms and sends them as a browser would."""

from dataclasses import dataclass
from urllib.parse import urljoin

from bs4 import BeautifulSoup
from django.test import Client

from tests.support.site import text_of


@dataclass
class Tab:
    """A page that stays open as it was loaded, so that its forms can be sent late or twice."""

    client: Client
    address: str
    html: str

    @classmethod
    def open(cls, client, address):
        return cls.showing(client, client.get(address, follow=True))

    @classmethod
    def showing(cls, client, response):
        assert response.status_code == 200
        return cls(client=client, address=response.wsgi_request.get_full_path(), html=response.text)

    @property
    def text(self):
        return text_of(self.html)

    def post_forms(self):
        return BeautifulSoup(self.html, "html.parser").select("form[method=post]")

    def values(self, label):
        """Returns what a click on the button with this label would send."""
        return self._address_and_values(label)[1]

    def click(self, label, **typed):
        """Sends the button's form with the typed values, of which None unticks. Returns the next page."""
        address, values = self._address_and_values(label)
        sent_values = {name: value for name, value in (values | typed).items() if value is not None}
        return Tab.showing(self.client, self.client.post(address, sent_values, follow=True))

    def _address_and_values(self, label):
        page = BeautifulSoup(self.html, "html.parser")
        buttons = page.select("button, input[type=submit]")
        button = next(button for button in buttons if label == (button.text or button.get("value")))
        form = page.find(id=button["form"]) if button.has_attr("form") else button.find_parent("form")
        values = _values_of(form)
        if button.has_attr("name"):
            values[button["name"]] = button.get("value", "")
        return urljoin(self.address, form.get("action", "")), values


def _values_of(form):
    values = {}
    for control in form.select("input[name], textarea[name], select[name]"):
        name = control["name"]
        if control.name == "textarea":
            values[name] = control.text.removeprefix("\n")
        elif control.name == "select":
            options = control.select("option[selected]")
            if not options and not control.has_attr("multiple"):
                options = control.select("option")[:1]
            values[name] = [option.get("value", option.text) for option in options]
        elif control.get("type") == "checkbox":
            if control.has_attr("checked"):
                values[name] = control.get("value", "on")
        elif name == "_selected_action":
            values.setdefault(name, []).append(control["value"])
        elif control.get("type") not in ("submit", "file"):
            values[name] = control.get("value", "")
    return values

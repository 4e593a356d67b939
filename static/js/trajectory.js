// A long text has a scrolling box of its own, which would hide a match that lies far down in it.
for (const box of document.querySelectorAll(".step pre")) {
  const firstMatch = box.querySelector("mark");
  if (firstMatch) {
    const distance = firstMatch.getBoundingClientRect().top - box.getBoundingClientRect().top;
    box.scrollTop += distance - box.clientHeight / 2;
  }
}

"""Commands work with any text, whatever the locale and the encoding of their output."""

from tests.support import files
from tests.support.real import GRON

C_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def test_accents_survive_the_c_locale_in_arguments_paths_and_output(make_site, tmp_path):
    site = make_site(**C_LOCALE)
    table = files.write(tmp_path / "résultats" / "données.csv", f"task,score\n{GRON},1\n")
    site.run("import_results", table.parent, "--model", "Modèle", "--id", "run")
    assert site.query("SELECT model FROM leaderboard_configuration WHERE slug = 'run'") == [("Modèle",)]
    assert "Modèle" in site.run("standings").stdout


def test_output_that_cannot_hold_an_accent_escapes_it(make_site, tmp_path):
    site = make_site(PYTHONIOENCODING="ascii")
    table = files.write(tmp_path / "table.csv", f"task,score,model\n{GRON},1,Modèle\n")
    assert "Mod\\xe8le" in site.run("import_results", table).stdout

"""The workflows of Help → Example Workflows, which lists every .ows file here by its name.

A File widget names the add-on's data as it names Orange's, by the prefix "sample-datasets" and the
file's name: `RecentPath("", "sample-datasets", "saheart.tab")`. That holds in any folder and on any
machine; the prefix "basedir" would not.
"""

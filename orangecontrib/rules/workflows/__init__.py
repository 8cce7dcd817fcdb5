"""The workflows of Help → Example Workflows, which lists every .ows file here by its name.

A File widget names its data by a prefix and a relative path, never by an absolute one: "basedir"
and "../datasets/saheart.tab" for the add-on's data, "sample-datasets" and "iris.tab" for Orange's.
"""

"""The widgets of the canvas category "Rules"."""

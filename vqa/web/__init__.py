"""The web page and its HTTP interface: a thin shell over `vqa.Library`."""

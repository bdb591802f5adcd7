type: source
docs: The web shop's log. Rows are only ever added, with rising ids.

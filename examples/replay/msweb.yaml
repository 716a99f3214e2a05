# Five of a site's 285 areas, chosen so that most users visit at least one.
slots: 5

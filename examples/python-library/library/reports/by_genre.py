from _reports import loans_by

trouve = loans_by("genre")

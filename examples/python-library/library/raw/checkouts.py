from clair import Trouve, TrouveType

trouve = Trouve(type=TrouveType.SOURCE, docs="One row each time a book leaves the desk.")

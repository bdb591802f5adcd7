from clair import TestUnique, Trouve, TrouveType

trouve = Trouve(
    type=TrouveType.SOURCE,
    docs="The catalogue.",
    tests=[TestUnique(column="book_id")],
)

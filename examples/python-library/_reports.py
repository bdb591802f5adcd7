"""A helper. Its name starts with an underscore, so it defines no Trouve of its own."""

from clair import Trouve, TrouveType
from library.core.loans import trouve as loans


def loans_by(column: str) -> Trouve:
    """Return a view that counts loans and readers for each value of a column."""
    return Trouve(
        type=TrouveType.VIEW,
        docs=f"Loans and readers by {column}.",
        sql=f"""
            select {column}, count(*) as loans, count(distinct card) as readers
            from {loans}
            group by {column}
        """,
    )

type: source
docs: One row for each customer, which the web shop changes in place.
tests:
  - {type: unique, column: customer_id}

/*---
docs: Readers who came back. SQL files and Python files mix freely.
---*/
select card, loans
from library.core.readers
where loans > 1

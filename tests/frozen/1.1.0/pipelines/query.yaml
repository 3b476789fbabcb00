description: Print the answer to an SQL query on a profile or a result folder, as CSV.
extends: analyze

params:
  sql:
    help: One SELECT, in SQLite's dialect. Without it, the tables and their columns are listed.

emitters:
  - {use: query, sql: "${sql}", json: "${json}"}

# Where Trouves are built. Commands use dev unless --env names another.

# A stand-in for Snowflake on this machine. It needs no account.
dev:
  sandbox: .trouve/sandbox

# A real account. Routing sends every table and view to a database of your own;
# without it they are built under the names that their files give them.
#
# snowflake:
#   account: myorg-myaccount
#   user: ${SNOWFLAKE_USER}
#   private_key_path: ~/.ssh/snowflake_key.p8
#   warehouse: transforming
#   routing:
#     policy: database_override
#     database_name: dev

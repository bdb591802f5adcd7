# Both environments use one sandbox, a stand-in for Snowflake on this machine.

# Builds each Trouve under the name that its file gives it.
dev:
  sandbox: .trouve/sandbox
  vars: &vars
    big_order: 100

# Builds in the database SCRATCH, and still reads the sources in SHOP.RAW.
scratch:
  sandbox: .trouve/sandbox
  vars: *vars
  routing:
    policy: database_override
    database_name: scratch

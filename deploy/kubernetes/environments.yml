# Replace this with your own. Its secrets are keys of the Secret trouve-executor.
prod:
  account: myorg-myaccount
  user: TROUVE
  role: TRANSFORMER
  warehouse: TRANSFORMING
  private_key: ${SNOWFLAKE_PRIVATE_KEY}

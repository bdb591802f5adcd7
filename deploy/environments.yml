# The environments of compose.yaml's executors. The sandbox takes any login.
dev:
  account: sandbox
  user: trouve
  password: unchecked
  warehouse: sandbox
  host: sandbox
  port: 7080
  protocol: http

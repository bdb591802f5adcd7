# The programs that `make tools` installs in .tools/. Generators and linters are
# pinned, because their output changes between versions.
channels: [conda-forge]
dependencies:
  # make generate, make lint
  - buf=1.66
  - golangci-lint=2.12
  - mypy=2.3
  - ruff=0.16
  - shellcheck=0.11
  - types-protobuf
  # make test-all
  - docker-compose
  - grpcio-tools
  - grpcurl
  - jq
  - kubernetes-client
  - postgresql
  - python=3.11
  - temporalio-cli=1.7

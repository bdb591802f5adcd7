version: "2"

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - gocritic
    - godox
    - intrange
    - misspell
    - modernize
    - nilnesserr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      rules:
        planner:
          files: ["${base-path}/planner/**"]
          deny:
            - pkg: github.com/trouve-sql/trouve/executor
              desc: the planner and the executor share only proto/ and internal/
        executor:
          files: ["${base-path}/executor/**", "!$test"]
          deny:
            - pkg: github.com/trouve-sql/trouve/planner
              desc: the planner and the executor share only proto/ and internal/
        services:
          files: ["${base-path}/planner/**", "${base-path}/executor/**", "${base-path}/internal/**", "!$test"]
          deny:
            - pkg: github.com/trouve-sql/trouve/client
              desc: a service must not depend on its client; put what they share in internal/
        client-library-and-shared-code:
          files:
            - "${base-path}/client/**"
            - "${base-path}/internal/**"
            - "!${base-path}/client/cmd/**"
            - "!${base-path}/client/internal/**"
            - "!$test"
          deny:
            - pkg: github.com/trouve-sql/trouve/planner
              desc: only the CLI wires the services together
            - pkg: github.com/trouve-sql/trouve/executor
              desc: only the CLI wires the services together
        cgo:
          files:
            - $all
            - "!${base-path}/client/cmd/**"
            - "!${base-path}/client/internal/**"
            - "!${base-path}/sandbox/**"
            - "!**/*test/*.go" # packages of test helpers
            - "!$test"
          deny:
            - pkg: github.com/trouve-sql/trouve/sandbox$
              desc: it links DuckDB, which only the CLI and tests may; see internal/locate
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    generated: strict

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/trouve-sql/trouve]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

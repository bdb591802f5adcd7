# A base to build on. It expects a PostgreSQL database, a Temporal namespace and
# three Secrets; docs/operating.md gives the commands that make them.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: trouve
labels:
  - pairs:
      app.kubernetes.io/part-of: trouve
    includeTemplates: true
resources:
  - planner.yaml
  - executor.yaml
configMapGenerator:
  - name: trouve-environments
    files: [environments.yml]
  - name: trouve-executor
    literals:
      - TROUVE_TEMPORAL=temporal-frontend.temporal:7233
      - TROUVE_TEMPORAL_NAMESPACE=trouve

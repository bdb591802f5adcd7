apiVersion: apps/v1
kind: Deployment
metadata:
  name: trouve-executor
spec:
  replicas: 3
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app.kubernetes.io/name: trouve-executor}
  template:
    metadata:
      labels: {app.kubernetes.io/name: trouve-executor}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9090"}
    spec:
      automountServiceAccountToken: false
      # Kubernetes would set TROUVE_PLANNER_PORT and the like, which look like settings.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60 # longer than --drain
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: trouve-executor}
      containers:
        - name: executor
          image: trouve-executor
          args:
            - --listen=:7071
            - --health-listen=:8086
            - --metrics-listen=:9090
            - --log-format=json
            - --tls-cert=/etc/trouve/tls/tls.crt
            - --tls-key=/etc/trouve/tls/tls.key
            - --tokens=/etc/trouve/tokens/tokens.yml
            - --environments=/etc/trouve/environments/environments.yml
            - --drain=30s
          envFrom:
            - configMapRef: {name: trouve-executor}
            - secretRef: {name: trouve-executor}
          ports:
            - {name: grpc, containerPort: 7071}
            - {name: health, containerPort: 8086}
            - {name: metrics, containerPort: 9090}
          # Only readiness follows the store and Temporal: a restart would not mend them.
          startupProbe: {tcpSocket: {port: health}, periodSeconds: 2, failureThreshold: 60}
          livenessProbe: {tcpSocket: {port: health}}
          readinessProbe: {grpc: {port: 8086}, periodSeconds: 5}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tls, mountPath: /etc/trouve/tls, readOnly: true}
            - {name: tokens, mountPath: /etc/trouve/tokens, readOnly: true}
            - {name: environments, mountPath: /etc/trouve/environments, readOnly: true}
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tls, secret: {secretName: trouve-tls}}
        - {name: tokens, secret: {secretName: trouve-tokens}}
        - {name: environments, configMap: {name: trouve-environments}}
        - {name: data, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: trouve-executor
spec:
  selector: {app.kubernetes.io/name: trouve-executor}
  ports:
    - {name: grpc, port: 7071, targetPort: grpc}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: trouve-executor
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: trouve-executor}

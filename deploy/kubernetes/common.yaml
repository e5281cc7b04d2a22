# What every role shares. kustomization.yaml lays it over each of them.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-role
spec:
  template:
    metadata:
      labels:
        app.kubernetes.io/name: newsvane
    spec:
      automountServiceAccountToken: false
      # A Service's NEWSVANE_* variables would be read as settings.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: newsvane
          envFrom:
            - configMapRef: {name: newsvane-servers}
            - secretRef: {name: newsvane}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          resources:
            requests: {memory: 300Mi}
            limits: {memory: 1Gi}
          startupProbe:
            httpGet: {path: /livez, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /livez, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          volumeMounts:
            - {name: home, mountPath: /etc/newsvane, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: home
          configMap: {name: newsvane-home}
        - name: tmp
          emptyDir: {sizeLimit: 256Mi}

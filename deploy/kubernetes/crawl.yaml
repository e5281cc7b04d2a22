apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: crawl
spec:
  # For more crawlers, raise this and the number after the slash in --shard together.
  replicas: 1
  serviceName: crawl
  selector:
    matchLabels: {app.kubernetes.io/name: newsvane, app.kubernetes.io/component: crawl}
  template:
    metadata:
      labels: {app.kubernetes.io/component: crawl}
    spec:
      containers:
        - name: newsvane
          image: newsvane
          args: [crawl, --shard, "$(SHARD)/1"]
          ports: [{name: http, containerPort: 9100}]
          resources:
            requests: {cpu: 200m}
          env:
            - name: SHARD
              valueFrom:
                fieldRef: {fieldPath: "metadata.labels['apps.kubernetes.io/pod-index']"}
          volumeMounts:
            - {name: state, mountPath: /var/lib/newsvane}
  volumeClaimTemplates:
    - metadata: {name: state}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 2Gi}

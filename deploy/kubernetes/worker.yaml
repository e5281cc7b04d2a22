apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  # KEDA sets the number of replicas: see scaling.yaml.
  selector:
    matchLabels: {app.kubernetes.io/name: newsvane, app.kubernetes.io/component: worker}
  template:
    metadata:
      labels: {app.kubernetes.io/component: worker}
    spec:
      containers:
        - name: newsvane
          image: newsvane
          args: [worker]
          ports: [{name: http, containerPort: 9100}]
          resources:
            requests: {cpu: 500m}

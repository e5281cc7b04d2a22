apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: newsvane

resources:
  - kubernetes/crawl.yaml
  - kubernetes/worker.yaml
  - kubernetes/alerter.yaml
  - kubernetes/notifier.yaml
  - kubernetes/serve.yaml
  - kubernetes/scaling.yaml

patches:
  - path: kubernetes/common.yaml
    target:
      kind: Deployment|StatefulSet

# Set newName to where you pushed the image.
images:
  - name: newsvane
    newTag: 0.1.0

configMapGenerator:
  - name: newsvane-home
    files:
      - home/newsvane.toml
      - home/watchlist.csv
  - name: newsvane-servers
    literals:
      - NEWSVANE_KAFKA_SERVERS=kafka.kafka.svc:9092
      - NEWSVANE_KAFKA_REPLICATION=3
      - NEWSVANE_KAFKA_MIN_INSYNC=2

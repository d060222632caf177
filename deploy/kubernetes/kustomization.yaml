resources:
  - roles.yaml
  - server.yaml
configMapGenerator:
  - name: cluster
    namespace: kedalio
    files:
      - cluster.json

# Put an Ingress with https in front of this: jobs refuse plain http.
apiVersion: v1
kind: Service
metadata:
  name: server
  namespace: kedalio
spec:
  selector:
    app.kubernetes.io/name: kedalio
  ports:
    - name: http
      port: 7700
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: server
  namespace: kedalio
spec:
  serviceName: server
  # More than one need a shared PostgreSQL database, and the same vault.
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: kedalio
  template:
    metadata:
      labels:
        app.kubernetes.io/name: kedalio
    spec:
      serviceAccountName: server
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: server
          image: registry.example/kedalio
          args:
            - serve
            - --no-host
            - --listen=0.0.0.0:7700
            - --public-url=https://kedalio.example
            - --cluster=/etc/kedalio/cluster.json
          env:
            - name: KEDALIO_DATA
              value: /data/server
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          readinessProbe:
            httpGet:
              path: /healthz
              port: 7700
          volumeMounts:
            - name: data
              mountPath: /data
            - name: cluster
              mountPath: /etc/kedalio
      volumes:
        - name: cluster
          configMap:
            name: cluster
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 20Gi

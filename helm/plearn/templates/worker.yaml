{{- $self := list $ "worker" }}
{{- $worker := .Values.worker }}
{{- $scratch := $worker.scratch | default (dict "size" "128Gi") }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "plearn.metadata" $self | nindent 2 }}
spec:
  {{- if not $worker.autoscaling.enabled }}
  replicas: {{ $worker.replicas }}
  {{- end }}
  # Workers often fill their nodes, so an upgrade must not wait for spare room.
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 0, maxUnavailable: 50%}
  selector:
    matchLabels:
      {{- include "plearn.selector" $self | nindent 6 }}
  template:
    {{- include "plearn.pod" $self | nindent 4 }}
      containers:
        - {{ include "plearn.container" $self | indent 10 | trim }}
          command: [plearnd, worker]
          args:
            - --memory={{ include "plearn.memory" (list 100 $worker) }}
            - --cache={{ include "plearn.memory" (list 50 $worker) }}
            - --scratch=/var/lib/plearn/scratch
            - --disk={{ $scratch.size }}
            {{- include "plearn.daemonArgs" $self | nindent 12 }}
          {{- include "plearn.daemonPorts" . | nindent 10 }}
          volumeMounts:
            - {name: credentials, mountPath: /etc/plearn/credentials, readOnly: true}
            - {name: scratch, mountPath: /var/lib/plearn/scratch}
      volumes:
        - {{ include "plearn.credentials" $self | indent 10 | trim }}
        - name: scratch
          {{- if $scratch.storageClass }}
          ephemeral:
            volumeClaimTemplate:
              spec:
                {{- include "plearn.claim" $scratch | nindent 16 }}
          {{- else }}
          emptyDir: {sizeLimit: {{ $scratch.size }}}
          {{- end }}
{{- if $worker.autoscaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "plearn.metadata" $self | nindent 2 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ include "plearn.name" . }}-worker}
  minReplicas: {{ $worker.autoscaling.minReplicas }}
  maxReplicas: {{ $worker.autoscaling.maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ $worker.autoscaling.targetCPUUtilization }}}
{{- end }}
{{- if $worker.disruptionBudget.enabled }}
---
{{ include "plearn.budget" (append $self $worker.disruptionBudget.maxUnavailable) }}
{{- end }}

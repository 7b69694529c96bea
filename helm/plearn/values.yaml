# The defaults give a small, secure cluster. A key that is not here is refused.

# plearn's image. No registry holds one: `go run ./cmd/plearnrelease` builds it
# under this name, for you to load onto the nodes or push to your own registry.
image:
  repository: localhost/plearn
  # Empty means the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
# Such as [{name: my-registry}].
imagePullSecrets: []

# debug, info, warn or error; and text or json.
logLevel: info
logFormat: text

# Cohorts to reanalyse whenever their data changes. Each gets a CronJob, and a
# volume for its downloads and results. Only the cohort is needed.
#
#   studies:
#     brca:
#       cohort: TCGA-BRCA
#       source: gdc               # or xena, cbioportal
#       schedule: "0 3 * * 1"     # default: reanalysis.schedule
#       suspend: false
#       share: [lab]              # keep each job, for these groups to fetch
#       volumeSize: 50Gi          # default: reanalysis.volume.size
#       settings:                 # any other keys of a study.yaml
#         fdr: 0.01
#         gene-set: genes.txt
#       files:                    # small files that the settings name
#         genes.txt: |
#           TP53
#           ERBB2
studies: {}

# The blocks coordinator, worker, etcd and reanalysis share the keys from
# resources to podAnnotations. A memory limit is a whole number of Mi or Gi,
# and GOMEMLIMIT is set to 85% of it.

coordinator:
  # More than one needs storage.url, or a ReadWriteMany volume. The others
  # stand by, and pass their connections on to the leader.
  replicas: 1
  service:
    # LoadBalancer spares users a port-forward. It must pass TCP through.
    type: ClusterIP
    port: 7420
    annotations: {}
  # Delete each job this long after it has ended, such as 30d. Empty means never.
  keep: ""
  # What one user may have.
  quotas:
    # Unfinished jobs, and jobs in all.
    queued: 100
    kept: 10000
    # For running jobs, such as 2Gi. Empty means all that other users do not need.
    memory: ""
    # For data and results. Empty means half of the storage volume, or 100Gi
    # in a bucket or a claim of your own.
    storage: ""
  # One job's data, at 4 bytes a value.
  maxData: 32Gi
  # Jobs are admitted while they need 70% of the smaller of this memory limit
  # and the workers'.
  resources:
    requests: {cpu: 100m, memory: 512Mi}
    limits: {memory: 4Gi}
  # Such as ["--max-running=2"]. They come last, so override the chart's own.
  extraArgs: []
  extraEnv: []
  nodeSelector: {}
  tolerations: []
  # Empty spreads the replicas over the nodes, where it can.
  affinity: {}
  podAnnotations: {}

worker:
  replicas: 2
  autoscaling:
    # Takes the place of replicas. It needs the cluster's metrics-server.
    enabled: false
    minReplicas: 1
    maxReplicas: 10
    # In percent of the CPU request.
    targetCPUUtilization: 70
  disruptionBudget:
    enabled: false
    maxUnavailable: 1
  # Where a worker keeps the blocks of data that do not fit in its memory. It
  # gets only jobs that fit, and `plearnctl inspect` tells what a study needs.
  scratch:
    size: 128Gi
    # Empty means the node's own disk, where the space is not set aside unless
    # you request ephemeral-storage. A class gives each pod a volume instead.
    storageClass: ""
  # A worker runs as many threads as its CPU limit, and gets only jobs that fit
  # its memory limit. In production, make the requests equal to the limits.
  resources:
    requests: {cpu: 250m, memory: 512Mi}
    limits: {cpu: 2, memory: 8Gi}
  extraArgs: []
  extraEnv: []
  # Workers need the coordinator's CPU architecture. If the nodes are mixed,
  # give both {kubernetes.io/arch: amd64} or the like.
  nodeSelector: {}
  tolerations: []
  affinity: {}
  podAnnotations: {}

etcd:
  # An etcd that is run elsewhere, in place of the chart's own.
  external:
    # Such as ["https://etcd-0.example.org:2379"].
    endpoints: []
    # Secrets with ca.crt, tls.crt and tls.key, for the common names
    # coordinator:default and worker:default.
    coordinatorSecret: ""
    workerSecret: ""
    # True if others use it too. Its access rules are then yours to set.
    shared: false
  # 1, 3 or 5. It cannot be changed after the install.
  replicas: 3
  # etcd's official image, 3.6 or later.
  image:
    repository: gcr.io/etcd-development/etcd
    tag: v3.7.4
    pullPolicy: IfNotPresent
  volume:
    size: 2Gi
    # Empty means the cluster's default.
    storageClass: ""
  resources:
    requests: {cpu: 50m, memory: 128Mi}
    limits: {memory: 1Gi}
  extraArgs: []
  extraEnv: []
  nodeSelector: {}
  tolerations: []
  affinity: {}
  podAnnotations: {}

# What the studies' CronJobs share.
reanalysis:
  schedule: "0 3 * * 1"
  timeZone: Etc/UTC
  # A run is ended after this long. The next one resumes its download or job.
  deadlineSeconds: 86400
  volume:
    # TCGA-BRCA from GDC takes about 5 GB, or 17 GB with 450K methylation.
    size: 30Gi
    storageClass: ""
  # This pod reads the cohort, and the workers learn the network.
  resources:
    requests: {cpu: 100m, memory: 512Mi}
    limits: {memory: 8Gi}
  extraArgs: []
  # Such as [{name: HTTPS_PROXY, value: "http://proxy.example.org:3128"}].
  extraEnv: []
  nodeSelector: {}
  tolerations: []
  affinity: {}
  podAnnotations: {}

# Where the coordinators keep jobs' data, checkpoints and results.
storage:
  # A bucket, in place of the volume: s3://bucket?region=eu-west-1 or gs://bucket.
  url: ""
  # A Secret whose keys become the coordinators' environment, such as
  # AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. Its keys are also files in
  # /etc/plearn/storage, for GOOGLE_APPLICATION_CREDENTIALS to name.
  secret: ""
  # For workload identity, which needs no Secret.
  serviceAccountAnnotations: {}
  volume:
    # Empty means 100Gi, or the size that the claim already has.
    size: ""
    storageClass: ""
    accessMode: ReadWriteOnce
    # A claim of your own, in place of a new one.
    existingClaim: ""

tls:
  # Each name gets a Secret with a certificate for plearnctl. A user sees only
  # their own jobs, whatever their name.
  users: [admin]
  # The users in each group that jobs can be shared with, such as {lab: [ada, bo]}.
  groups: {}
  # Each name gets a Secret with a certificate that sees every job, and may
  # revoke, purge, back up and restore.
  admins: [operator]
  # False has Helm make the certificates, for ten years, and keep them through
  # upgrades. True has cert-manager make and renew them. Tools that only render
  # the chart, such as Argo CD, need true: Helm's would differ at each sync.
  certManager: false

metrics:
  # Tells the Prometheus Operator of the coordinators and workers. List
  # Prometheus under networkPolicy.monitors too.
  podMonitor:
    enabled: false
    labels: {}

networkPolicy:
  enabled: true
  # Who may reach the coordinators, besides the chart's own pods and
  # port-forwards, as a NetworkPolicy's "from". With a Service that is not
  # ClusterIP, empty means anyone who has a certificate.
  clients: []
  # Who may reach the metrics ports, such as
  # [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}}].
  monitors: []

# For every pod and container. On OpenShift, set the three ids to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
securityContext:
  readOnlyRootFilesystem: true
  allowPrivilegeEscalation: false
  capabilities: {drop: [ALL]}

apiVersion: v2
name: plearn
description: A cluster that learns networks from omics data, and reanalyses public cohorts on a schedule
type: application
version: 0.1.0
# Also the version in the names of the release archives, and the image's tag.
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"

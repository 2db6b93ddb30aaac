class: GalaxyWorkflow
label: "bioclust: MDI, fusion and GO validation"
doc: Cluster genes in several datasets at once, extract the clusters that the datasets share, and score those against the Gene Ontology.
license: BSD-3-Clause
release: "0.1"
creator:
  - {class: Organization, name: The bioclust developers}
inputs:
  Datasets:
    type: collection
    collection_type: list
    doc: A table or AnnData for each dataset, with genes in rows. The results use the elements' names.
  Gene Ontology:
    type: data
    format: [obo]
    doc: An OBO file, such as go-basic.obo.
  GO annotations:
    type: data
    doc: A GAF, GPAD or gene2go file, or a table of genes and GO IDs, uploaded as tabular.
  Fusion threshold:
    type: float
    default: 0.5
    doc: A gene is fused if its probability of fusion is above this.
  Seed:
    type: int
    default: 0
    doc: Fixes the result.
outputs:
  Clusters: {outputSource: MDI/clusters}
  MDI report: {outputSource: MDI/html_report}
  Fused clusters: {outputSource: Fusion/fused}
  GO scores: {outputSource: Validation/scores}
  Enriched terms: {outputSource: Validation/enrichment}
  Validation report: {outputSource: Validation/html_report}
steps:
  MDI:
    doc: Fit every dataset with the model that suits it.
    tool_id: bioclust_mdi
    state:
      source:
        kind: together
        files: {$link: Datasets}
      seed: {$link: Seed}
  Fusion:
    doc: Extract the fused clusters of every set of the datasets.
    tool_id: bioclust_fuse
    state:
      result: {$link: MDI/result}
      threshold: {$link: Fusion threshold}
  Validation:
    doc: Score the fused clusters, and find their enriched terms.
    tool_id: bioclust_validate
    state:
      clusters: {$link: Fusion/fused}
      obo: {$link: Gene Ontology}
      annotations: {$link: GO annotations}
      seed: {$link: Seed}

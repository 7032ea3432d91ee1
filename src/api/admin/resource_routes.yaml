Resource:
  description: A configuration, as in the project file. A secret reads as {"stored":true}, and is kept if sent back so.
  type: object
Resources:
  type: object
  required: [items]
  properties:
    items:
      type: array
      items:
        type: object
        required: [name, version, config, errors, advice]
        properties:
          name: {type: string}
          version: {type: integer}
          config: {$ref: "#/components/schemas/Resource"}
          errors: {type: array, items: {$ref: "#/components/schemas/Fault"}}
          advice: {type: array, items: {$ref: "#/components/schemas/Fault"}}
VersionQuery:
  type: object
  additionalProperties: false
  properties:
    before: {type: integer, minimum: 1, description: Only versions older than this one.}
    limit: {type: integer, minimum: 1, maximum: 100, default: 20}
Version:
  type: object
  required: [version, author, created_at, config]
  properties:
    version: {type: integer}
    author: {type: string, description: 'The id of a key, or "project file".'}
    created_at: {type: string, format: date-time}
    config: {type: [object, "null"], description: Null records a deletion.}
Versions:
  type: object
  required: [versions]
  properties:
    versions: {type: array, items: {$ref: "#/components/schemas/Version"}}

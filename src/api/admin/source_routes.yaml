Sources:
  type: object
  required: [files]
  properties:
    files:
      description: By their names inside the scenario's folder.
      type: object
      additionalProperties:
        type: object
        required: [digest, size]
        properties:
          digest: {type: string}
          size: {type: integer}
          text: {type: string, description: "Left out of a file that is too large to edit, or is not UTF-8."}
SourceEdits:
  type: object
  required: [files]
  additionalProperties: false
  properties:
    files:
      description: Those that change.
      type: object
      maxProperties: 2000
      additionalProperties:
        type: object
        required: [text]
        additionalProperties: false
        properties:
          text: {type: [string, "null"], description: Null deletes the file.}
          digest: {type: string, description: "Of the file as it was read. Without it, the file must be new."}
SourceFaults:
  type: array
  items:
    type: object
    required: [code, message]
    properties: {code: {type: string}, message: {type: string}, file: {type: string}, line: {type: integer}}
SourceCheck:
  type: object
  required: [errors, advice]
  properties:
    errors: {$ref: "#/components/schemas/SourceFaults"}
    advice: {$ref: "#/components/schemas/SourceFaults"}
FileText:
  type: object
  required: [text]
  properties:
    text: {type: string}

Documents:
  type: object
  required: [documents]
  properties:
    documents:
      type: array
      items:
        type: object
        required: [name, status, passages]
        properties:
          name: {type: string, description: "The file's name, or the page's address."}
          status: {enum: [indexing, ready, failed]}
          error: {type: string}
          warning: {type: string, description: What was left out of it.}
          passages: {type: integer, description: How many answer now.}
          progress: {type: number, description: "From 0 to 1, while it is being indexed."}
          indexed_at: {type: string, format: date-time}
PassageQuery:
  type: object
  additionalProperties: false
  required: [document]
  properties:
    document: {type: string}
    from: {type: integer, minimum: 0, default: 0, description: The `next` of the page before.}
    limit: {type: integer, minimum: 1, maximum: 500, default: 50}
Passages:
  type: object
  required: [passages]
  properties:
    passages:
      type: array
      items: {type: object, required: [text], properties: {text: {type: string}, page: {type: integer}}}
    next: {type: integer}
MissQuery:
  type: object
  additionalProperties: false
  properties:
    before: {type: string, description: The `next` of the page before.}
    limit: {type: integer, minimum: 1, maximum: 1000, default: 50}
Misses:
  type: object
  required: [questions]
  properties:
    questions:
      type: array
      items:
        type: object
        required: [id, text, conversation_id, created_at]
        properties:
          id: {type: string}
          text: {type: string}
          conversation_id: {type: string}
          created_at: {type: string, format: date-time}
    next: {type: string}

RetentionQuery:
  type: object
  required: [retention]
  additionalProperties: false
  properties:
    retention: {type: string, format: time-span}
RetentionPreview:
  type: object
  required: [conversations, has_more]
  properties:
    conversations: {type: integer}
    has_more: {type: boolean, description: "Counting stops at 10,000."}

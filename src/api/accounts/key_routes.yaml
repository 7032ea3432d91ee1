NewKey:
  type: object
  required: [type]
  additionalProperties: false
  properties:
    type: {enum: [secret, publishable]}
    name: {type: string, maxLength: 200}
    agents:
      description: The only agents that it may reach. Without this, all.
      type: array
      minItems: 1
      maxItems: 1000
      items: {type: string, pattern: "^[^,]{1,256}$"}
    origins:
      description: The only pages that may use it, as in https://shop.example.
      type: array
      minItems: 1
      maxItems: 1000
      items: {type: string}
    scopes:
      description: For a secret key. Without this, the three for conversations.
      type: array
      minItems: 1
      uniqueItems: true
      items: {enum: ["conversations:write", "conversations:read", "conversations:delete", "admin:read", "admin:write",
                     "metrics:read"]}
Key:
  type: object
  required: [id, type, hint, created_at]
  properties:
    id: {type: string}
    key: {type: string, description: Only in the reply that makes it.}
    type: {enum: [secret, publishable]}
    name: {type: string}
    agents: {type: array, items: {type: string}}
    origins: {type: array, items: {type: string}}
    scopes: {type: array, items: {type: string}}
    hint: {type: string}
    created_at: {type: string, format: date-time}
Keys:
  type: object
  required: [items]
  properties:
    items: {type: array, items: {$ref: "#/components/schemas/Key"}}

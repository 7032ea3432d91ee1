AuditQuery:
  type: object
  additionalProperties: false
  properties:
    q: {type: string, maxLength: 500, description: "Text anywhere in the entry, or in the name of the key that acted."}
    actor: {type: string, description: A login or a key's id.}
    action: {type: string, description: "What the action starts with, such as `user.`."}
    target: {type: string, description: "What the target starts with, such as `agents/`."}
    before: {type: integer, minimum: 1, description: The `next` of the page before.}
    limit: {type: integer, minimum: 1, maximum: 1000, default: 50}
AuditEntry:
  type: object
  required: [seq, at, actor_type, actor, action, target]
  properties:
    seq: {type: integer}
    at: {type: string, format: date-time}
    actor_type: {enum: [user, key, command]}
    actor: {type: string}
    address: {type: string}
    action: {type: string}
    target: {type: string}
    details: {type: object}
AuditEntries:
  type: object
  required: [entries]
  properties:
    entries: {type: array, items: {$ref: "#/components/schemas/AuditEntry"}}
    next: {type: integer}

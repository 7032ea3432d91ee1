description: A model with a prompt and tools.
required: [model]
properties:
  model:
    description: The name of one of the project's models.
    type: string
  prompt:
    description: The system prompt, as a template. Today's date is added at its end.
    type: string
    maxLength: 500000
  greeting:
    description: The first message of a conversation that has no history, as a template.
    type: string
    maxLength: 32000
  tools:
    description: The names of the tools whose functions it may call.
    type: array
    uniqueItems: true
    items: {type: string}
  active:
    description: An agent that is not active takes no conversations and no messages.
    type: boolean
    default: true
  visibility:
    description: >-
      Who may start a conversation: `private` (secret keys), `public` (guests too), or `{groups: [...]}` (secret keys,
      for a user in one of the groups).
    type: [string, object]
    default: private
    required: [groups]
    additionalProperties: false
    properties:
      groups:
        description: The groups that it is open to.
        type: array
        minItems: 1
        items: {type: string}
  max_steps:
    description: How often the model may be called for one message.
    type: integer
    minimum: 1
    maximum: 100
    default: 10

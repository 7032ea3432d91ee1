AudioQuery:
  type: object
  additionalProperties: false
  properties:
    sample_rate: {type: integer, enum: [8000, 16000], default: 16000, description: In both directions.}
    channel:
      enum: [browser, phone]
      default: browser
      description: "`phone` says that the client can transfer the call. It needs a secret key."

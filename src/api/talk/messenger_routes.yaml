NewChannelLink:
  type: object
  required: [customer_id]
  additionalProperties: false
  properties:
    customer_id: {type: [string, integer], minLength: 1, maxLength: 200}
ChannelLink:
  type: object
  required: [url, code, expires_at]
  properties:
    url: {type: string}
    code: {type: string, description: What the address carries. It works once.}
    expires_at: {type: string, format: date-time}

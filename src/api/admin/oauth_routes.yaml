Account:
  type: object
  additionalProperties: false
  properties:
    customer_id: {$ref: "#/components/schemas/CustomerId"}
SignInLink:
  type: object
  required: [tool, url, expires_at]
  properties:
    tool: {type: string}
    url: {type: string, description: Whoever opens it connects their account.}
    expires_at: {type: string, format: date-time}
Connection:
  type: object
  required: [status]
  properties:
    status: {enum: [not_connected, connected, needs_sign_in]}
    scope: {type: string, description: What was asked for.}
    issuer: {type: string}
    renewable: {type: boolean, description: Whether there is a refresh token.}
    connected_at: {type: string, format: date-time}
    token_expires_at: {type: string, format: date-time}
ProviderAnswer:
  type: object
  properties:
    state: {type: string}
    code: {type: string}
    iss: {type: string}
    error: {type: string}
    error_description: {type: string}
ClientMetadata: {type: object, description: An OAuth client ID metadata document.}

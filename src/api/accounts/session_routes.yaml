SignIn:
  type: object
  required: [login, password]
  additionalProperties: false
  properties:
    login: {type: string, maxLength: 254}
    password: {type: string, maxLength: 256}
    workspace: {type: string, maxLength: 100, default: default}
PasswordChange:
  type: object
  required: [current_password, password]
  additionalProperties: false
  properties:
    current_password: {type: string, maxLength: 256}
    password: {$ref: "#/components/schemas/Password"}
Session:
  type: object
  required: [user, workspace, csrf_token, expires_at, manages_server]
  properties:
    user: {$ref: "#/components/schemas/User"}
    workspace: {type: object, required: [id, name], properties: {id: {type: string}, name: {type: string}}}
    csrf_token: {type: string, description: Send it as X-CSRF-Token with every request but GET.}
    expires_at: {type: string, format: date-time}
    manages_server: {type: boolean, description: The user may add and remove workspaces.}
SessionState:
  type: object
  required: [needs_setup]
  properties:
    needs_setup: {type: boolean, description: The install has no user yet.}
    session: {$ref: "#/components/schemas/Session"}

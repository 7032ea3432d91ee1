WorkspaceName: {type: string, minLength: 1, maxLength: 200}
WorkspaceNetworks:
  description: The private addresses and networks that its models, tools, hooks and trunks may reach.
  type: array
  maxItems: 100
  items: {type: string, maxLength: 64}
NewWorkspace:
  type: object
  required: [id, owner]
  additionalProperties: false
  properties:
    id:
      type: string
      pattern: "^[a-z0-9][a-z0-9_-]{0,39}$"
      description: What its users type when they sign in.
    name: {$ref: "#/components/schemas/WorkspaceName"}
    networks: {$ref: "#/components/schemas/WorkspaceNetworks"}
    owner: {$ref: "#/components/schemas/FirstOwner"}
WorkspaceEdit:
  type: object
  minProperties: 1
  additionalProperties: false
  properties:
    name: {$ref: "#/components/schemas/WorkspaceName"}
    networks: {$ref: "#/components/schemas/WorkspaceNetworks"}
Workspace:
  type: object
  required: [id, name, networks, created_at]
  properties:
    id: {type: string}
    name: {type: string}
    networks: {type: array, items: {type: string}}
    created_at: {type: string, format: date-time}
Workspaces:
  type: object
  required: [items]
  properties:
    items: {type: array, items: {$ref: "#/components/schemas/Workspace"}}

UploadQuery:
  type: object
  additionalProperties: false
  properties:
    name: {type: string, maxLength: 1000, description: The file's name.}
Attachment:
  type: object
  required: [name, kind, media_type, size]
  properties:
    id: {type: string, description: "Such as `file_1`. A file that could not be kept has none."}
    name: {type: string}
    kind: {enum: [image, audio, video, document, file]}
    media_type: {type: string, description: Found from the file's content.}
    size: {type: integer}
    upload: {type: string, description: The id of the upload that it was.}
    transcribed: {type: boolean, description: Its words are in the message's `text`.}
    problem: {type: string, description: Why it was not read or kept.}
Upload:
  type: object
  required: [id, name, kind, media_type, size]
  properties:
    id: {type: string, description: For the `attachments` of one message.}
    name: {type: string}
    kind: {enum: [image, audio, video, document, file]}
    media_type: {type: string}
    size: {type: integer}

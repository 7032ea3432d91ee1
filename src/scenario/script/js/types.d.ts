// The shapes that the modules share with one another and with C.

/** A value of the project's own scripts or data, which may be anything. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
type Loose = any;
type Fields = Record<string, Loose>;

type Place = { file: string; line: number };
type Fault = Place & { message: string };
type Template = () => string;
type Escape = (value: string, before: string) => string;

/** As language/reactions.c writes them. */
type WrittenButton = Place & { code?: string; text?: string; transition?: string };
type Reaction = Place & {
  tag: string;
  value: string;
  parameters: Record<string, string>;
  children: Reaction[];
  buttons: WrittenButton[];
};
type WrittenState = { path: string; keepsContext: boolean; sessionResult?: string; reactions: Reaction[] };

/** chain is shared by an if and the elseif and else after it. */
type Step = (chain: { isDecided?: boolean }) => void;
type Compiler = (reaction: Reaction) => Step;
type CompiledReaction = { place: Place; run: Step };
type State = Omit<WrittenState, 'reactions'> & { reactions: CompiledReaction[] };

/** As language/program.c writes it. Each type has only some of the fields. */
type Unit = Place & { type: string; name: string; path: string; code: string; value: Loose };
type Converter = Place & { code: string; find: () => (node: ParseNode) => Loose };
type Slot = { name: string; entity: string; required?: boolean; array?: boolean; prompts: string[] };
type Intent = { path: string; examples: string[]; slots?: Slot[] };
type Handler = { type: string; run: (context: Fields) => void; prefix: string };

interface Project {
  config: Fields;
  converters: Record<string, Converter>;
  intents: Record<string, Intent>;
  intentCount: number;
  isTrained?: boolean;
  entities: string[];
  timezone?: string;
  env: Fields;
  secrets: Fields;
  hasModel: boolean;
  errorReplies: string[];
  handlers: Handler[];
  states: Map<string, State>;
  templates: Map<string, { code: string; place: Place }>;
}

interface LoadReport {
  errors: Fault[];
  advice: Fault[];
  compilations: number;
  facts: { switchTargets: (Place & { name: string })[]; usesClient: boolean; errorReply?: string };
}

/** What C matched. */
type Tree = { tag: string; pattern: string; text: string; value?: Loose; children: Tree[] };
/** A node of $parseTree, with a member for each capture. */
type ParseNode = Fields & { tag: string; pattern: string; text: string };
type Match = {
  clazz: string;
  score: number;
  tree: Tree;
  intent: string;
  pattern?: string;
  isExample?: boolean;
  pt?: ParseNode;
  debugInfo?: Fields;
};
type Matches = { patterns: Match[]; intents: Match[] };
type Word = { text: string; lemma: string; isKnown: boolean };
type XmlElement = { name: string; attributes: Record<string, string>; children: XmlElement[]; text: string };

type Filling = { intent: string; clazz: string; nodes: Record<string, Fields[]>; asked?: string; tries?: number };
/** What a turn leaves for the next. */
type Pending = { buttons?: { text: string; transition: string }[]; waiting?: string; filling?: Filling };
type Memory = Pending & {
  session?: Fields;
  state?: string;
  lastRandom?: number;
  hasRedialled?: boolean;
  quoted?: string[];
};
type NewSession = { message?: string; data?: Fields; session?: Fields; client?: Fields };

interface TurnInput {
  request: Fields;
  memory?: Memory;
  client?: Fields;
  /** A state to enter without matching. */
  target?: string;
  /** If nothing handles the request, it does nothing. */
  isOptional?: boolean;
  isSwitch?: boolean;
  /** Its event came from outside the dialog. */
  isSent?: boolean;
  customData?: Fields;
  call?: { phoneNumber?: string; parameters?: Fields; sipHeaders?: Fields };
  timezone?: string;
  failure?: string;
  test?: { now?: number; random?: number[] };
}

interface TurnOutput {
  replies?: Fields[];
  response?: Fields;
  memory?: Memory;
  client?: Fields;
  matched?: string;
  timer?: { seconds: number; state: string };
  handover?: { kind: 'switch' | 'back'; to?: string; state?: string; data: Fields };
  newSession?: NewSession;
  error?: string;
  isHandled?: boolean;
  log: string[];
  analytics: Fields;
}

interface Turn {
  /** $context, which scripts may change at will. */
  context: Fields;
  input: TurnInput;
  output: TurnOutput;
  memory: Memory;
  next?: string;
  place?: Place;
  newSession?: NewSession;
  endsSession?: boolean;
  isAsync?: boolean;
}

/** engine.c */
interface Bridge {
  call(name: string, json: string): Loose;
  ask(service: string, json: string): Loose;
  evaluate(code: string | null, file: string): Loose;
  runJobs(): void;
  random(): number;
}

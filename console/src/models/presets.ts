import suggested from '../../../src/model/suggested.json';
import type { Config } from '../api/queries';
import type { Offer } from '../ui/Choices';
import { t } from './strings';

export interface Preset extends Offer {
  /** What choosing it fills in. */
  config: { api?: string; base_url?: string; model?: string; voice?: string };
  /** Set where the user has to say where the server is. */
  addressExample?: string;
  modelExample?: string;
}

const openaiUrl = 'https://api.openai.com/v1';
const espeakUrl = 'http://127.0.0.1:8093/v1';

function hosted(id: string, title: string, model?: string, more?: Partial<Preset>): Preset {
  return { id, title, text: t.cloud, config: { api: id, ...(model && { model }) }, ...more };
}

function own(id: string, title: string, addressExample: string): Preset {
  return { id, title, text: t.ownServer, config: { api: id, base_url: addressExample }, addressExample };
}

const another = (): Preset => ({
  id: 'other',
  title: t.otherServer,
  text: t.likeOpenai,
  config: { api: 'openai' },
  addressExample: 'https://llm.example/v1',
});

export const modelPresets = (): Preset[] => [
  hosted('openai', 'OpenAI', undefined, { config: { api: 'openai', base_url: openaiUrl, model: suggested.openai } }),
  hosted('anthropic', 'Anthropic', suggested.anthropic),
  hosted('gemini', 'Gemini', suggested.gemini),
  hosted('gigachat', 'GigaChat', suggested.gigachat),
  hosted('yandexgpt', 'YandexGPT', undefined, { modelExample: 'gpt://FOLDER/yandexgpt/latest' }),
  hosted('deepseek', 'DeepSeek', suggested.deepseek),
  hosted('openrouter', 'OpenRouter', `openai/${suggested.openai}`),
  hosted('azure', 'Azure OpenAI', undefined, { addressExample: 'https://NAME.openai.azure.com/openai/v1' }),
  own('ollama', 'Ollama', 'http://127.0.0.1:11434/v1'),
  own('vllm', 'vLLM', 'http://127.0.0.1:8000/v1'),
  own('llama.cpp', 'llama.cpp', 'http://127.0.0.1:8091/v1'),
  another(),
];

export const speechPresets = (): Preset[] => [
  hosted('openai_ears', 'OpenAI', undefined, {
    text: t.recognition,
    config: { api: 'openai', base_url: openaiUrl, model: suggested.openai_recognition },
  }),
  {
    ...own('espeak', 'espeak-ng', espeakUrl),
    text: t.synthesis,
    config: { api: 'openai', base_url: espeakUrl, model: 'espeak-ng', voice: 'auto' },
  },
  hosted('speechkit_ears', 'SpeechKit', undefined, { text: t.recognition, config: { api: 'speechkit' } }),
  hosted('speechkit_mouth', 'SpeechKit', undefined, {
    text: t.synthesis,
    config: { api: 'speechkit', voice: 'alena' },
  }),
  hosted('deepgram', 'Deepgram', 'nova-3', { text: t.recognition }),
  { ...own('vosk', 'Vosk', 'ws://127.0.0.1:2700'), text: t.recognition },
  another(),
];

/** The preset that a configuration stands closest to. */
export function presetOf(presets: Preset[], { api = 'openai', base_url, voice }: Config): Preset {
  const family = api === 'responses' ? 'openai' : api;
  const alike = presets.filter(
    ({ config }) => config.api === family && (family !== 'openai' || config.base_url === base_url),
  );
  return alike.find(({ config }) => !config.voice === !voice) ?? alike[0] ?? another();
}

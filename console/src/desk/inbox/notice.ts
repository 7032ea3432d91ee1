// Getting an operator's attention while they look elsewhere: the tab's title, a sound and a notification.
import { useSyncExternalStore } from 'react';
import { navigate } from '../../shell/location';

export function showCountInTitle(count: number): () => void {
  const bare = () => document.title.replace(/^\(\d+\) /, '');
  function show() {
    const wanted = count ? `(${count}) ${bare()}` : bare();
    if (document.title !== wanted) document.title = wanted;
  }
  // Each page sets a title of its own.
  const observer = new MutationObserver(show);
  observer.observe(document.head, { childList: true, subtree: true });
  show();
  return () => observer.disconnect();
}

const storageKey = 'beseda.alerts';
const listeners = new Set<() => void>();
const areOn = () => localStorage.getItem(storageKey) !== 'off';

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

export const useAlerts = () => useSyncExternalStore(subscribe, areOn);

export function setAlerts(isOn: boolean): void {
  localStorage.setItem(storageKey, isOn ? 'on' : 'off');
  for (const listener of listeners) listener();
}

/** A browser asks only in answer to a click. */
export function askToNotify(): void {
  if (areOn() && window.Notification?.permission === 'default') void Notification.requestPermission();
}

let audio: AudioContext | undefined;

function chime(): void {
  // Until the page has been touched a browser would hold the sound back, and play it later.
  if (!navigator.userActivation.hasBeenActive) return;
  audio ??= new AudioContext();
  const tone = new OscillatorNode(audio, { frequency: 880 });
  const volume = new GainNode(audio, { gain: 0.2 });
  volume.gain.setTargetAtTime(0, audio.currentTime, 0.12);
  tone.connect(volume).connect(audio.destination);
  tone.start();
  tone.stop(audio.currentTime + 0.6);
}

export function alertAbout(title: string, to: string): void {
  if (!areOn()) return;
  chime();
  if (document.hasFocus() || window.Notification?.permission !== 'granted') return;
  try {
    new Notification(title, { tag: to }).onclick = () => (focus(), navigate(to));
  } catch {
    // Android notifies only through a service worker; the sound and the count remain.
  }
}

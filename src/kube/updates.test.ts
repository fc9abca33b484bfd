import { expect, it } from '@jest/globals';
import { objectStore } from '../../test/support/object-store.js';
import { ApiError } from './api-error.js';
import { updateObject, updateStatus, withFinalizer, withoutFinalizer } from './updates.js';

const widgets = { apiVersion: 'v1', kind: 'Widget', plural: 'widgets', namespaced: false };
const addOurs = (object) => withFinalizer(object, 'ours');

async function setUp() {
  const { api, writes } = objectStore();
  const widget = await api.create(widgets, { metadata: { name: 'a' }, status: { phase: 'Idle', note: 'old' } });
  writes.length = 0;
  return { api, writes, widget };
}

it('writes nothing when nothing changes', async () => {
  const { api, writes, widget } = await setUp();
  await updateStatus(api, widgets, widget, { note: 'old', phase: 'Idle', other: undefined });
  await updateObject(api, widgets, widget, (object) => withoutFinalizer(object, 'ours'));
  expect(writes).toEqual([]);
});

it('replaces the status, but not from an old copy', async () => {
  const { api, widget } = await setUp();
  expect((await updateStatus(api, widgets, widget, { phase: 'Busy' })).status).toEqual({ phase: 'Busy' });
  await expect(updateStatus(api, widgets, widget, { phase: 'Late' })).rejects.toMatchObject({ status: 409 });
});

it('keeps what somebody else added in the meantime', async () => {
  const { api, widget } = await setUp();
  await api.patch(widgets, widget.metadata, { metadata: { finalizers: ['theirs'] } });
  const updated = await updateObject(api, widgets, widget, addOurs);
  expect(updated.metadata.finalizers).toEqual(['theirs', 'ours']);
  expect(withoutFinalizer(addOurs(updated), 'ours').metadata.finalizers).toEqual(['theirs']);
});

it('leaves alone an object that is gone, or a new one of the same name', async () => {
  const { api, widget } = await setUp();
  await api.delete(widgets, widget.metadata);
  expect(await updateObject(api, widgets, widget, addOurs)).toBeUndefined();
  const successor = await api.create(widgets, { metadata: { name: 'a' } });
  expect(await updateObject(api, widgets, widget, addOurs)).toBeUndefined();
  expect(await api.get(widgets, widget.metadata)).toEqual(successor);
});

it('gives up on an object that never stops changing', async () => {
  const { api, widget } = await setUp();
  const busy = { ...api, patch: () => Promise.reject(new ApiError(409)) };
  await expect(updateObject(busy, widgets, widget, addOurs)).rejects.toMatchObject({ status: 409 });
});

import type { Network } from "../../../models/network";
import { type Device, keepsKvCache } from "../../devices";
import { type KvCache, listSlots, listStateSlots } from "./kv-cache";
import { DeviceKvCache } from "./on-device";
import { HostKvCache } from "./on-host";
import { RecurrentCache } from "./recurrent";

export function createCache(network: Network, device: Device): KvCache {
  const cache = new (keepsKvCache(device) ? DeviceKvCache : HostKvCache)(listSlots(network));
  const states = listStateSlots(network);
  return states.length > 0 ? new RecurrentCache(states, cache) : cache;
}

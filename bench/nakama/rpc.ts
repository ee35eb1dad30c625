import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Client, credentials, Metadata } from '@grpc/grpc-js';
import { Root } from 'protobufjs';
import { range } from '../data/random';

export interface Rpc {
  method: string;
  request: object;
  token: string;
}

/** Decodes an answer. Most are never read, which keeps the generator's share small. */
export type Answer = <T>() => T;

const SERVICE = 'nakama.api.Nakama';
const same = (bytes: Buffer): Buffer => bytes;

/** gRPC connections to Nakama, described by the .proto files of its source folder. */
export class Connections {
  private readonly root = new Root();
  private readonly clients: Client[];

  constructor(address: string, sourceDir: string, count: number) {
    const folders = ['.', 'vendor/github.com/heroiclabs/nakama-common'];
    // The annotations describe only its HTTP gateway.
    this.root.resolvePath = (_origin, file) =>
      file.includes('annotations')
        ? null
        : (folders.map((folder) => join(sourceDir, folder, file)).find(existsSync) ?? file);
    this.root.loadSync('apigrpc/apigrpc.proto').resolveAll();
    // Without a pool of its own, each client would share the first one's connection.
    const options = {
      'grpc.use_local_subchannel_pool': 1,
      'grpc.enable_channelz': 0,
      'grpc.enable_retries': 0,
      'grpc.enable_http_proxy': 0,
    };
    this.clients = range(0, count).map(() => new Client(address, credentials.createInsecure(), options));
  }

  send({ method, request, token }: Rpc, lane: number): Promise<Answer> {
    const { resolvedRequestType: input, resolvedResponseType: output } =
      this.root.lookupService(SERVICE).methods[method]!;
    const bytes = Buffer.from(input!.encode(input!.fromObject(request)).finish());
    const metadata = new Metadata();
    metadata.set('authorization', `Bearer ${token}`);
    const client = this.clients[lane % this.clients.length]!;
    return new Promise((resolve, reject) => {
      client.makeUnaryRequest(`/${SERVICE}/${method}`, same, same, bytes, metadata, (error, answer) => {
        if (error) reject(error);
        else
          resolve(<T>() => output!.toObject(output!.decode(answer!), { longs: Number, defaults: true }) as T);
      });
    });
  }

  close(): void {
    for (const client of this.clients) client.close();
  }
}

import { Command } from 'commander';
import { startApp, type App } from '../../app/app';
import type { Settings } from '../../app/settings';
import { tuneCollectorForRequests } from '../collector';
import { CommandError, isSystemError, messageOf } from '../command-error';
import { seedOnFirstStart } from '../demo/seed';
import { welcome } from '../demo/welcome';
import { hostDeployment } from '../deployment';
import { runUntilStopped } from '../lifetime';
import { createSimulation } from '../demo/simulation';

export function serveCommand(): Command {
  return new Command('serve')
    .description('migrate the database, then serve /graphql (HTTP and WebSocket), /healthz and /readyz')
    .action(() =>
      runUntilStopped(
        () => hostDeployment(process.env),
        async ({ settings, dataDir }) => {
          tuneCollectorForRequests();
          if (dataDir !== undefined) await seedOnFirstStart(settings, dataDir);
          const app = await listen(settings);
          if (dataDir === undefined) {
            app.services.platform.log.info({ url: app.url }, 'Listening');
            return app;
          }
          try {
            process.stdout.write(await welcome(app, settings, dataDir));
            return app;
          } catch (error) {
            await app.stop();
            throw error;
          }
        },
      ),
    );
}

async function listen(settings: Settings): Promise<App> {
  try {
    return await startApp(settings, { demo: settings.local ? createSimulation : undefined });
  } catch (error) {
    if (!isSystemError(error, 'EADDRINUSE')) throw error;
    throw new CommandError(`${messageOf(error)}. Stop what listens there, or set PORT to another port.`);
  }
}

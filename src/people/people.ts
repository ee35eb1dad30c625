import type { Feature } from '../graphql/feature';
import type { Jobs } from '../jobs/jobs';
import type { Limits } from '../limits/limits';
import type { Watchers } from '../live/watchers';
import type { Platform } from '../platform/platform';
import type { Streams } from '../streams/streams';
import { Admission } from './admission';
import { Blocks } from './blocks';
import { EditJobs } from './edit-jobs';
import { FollowResolver } from './follow.resolver';
import { FollowerWatches } from './follower-watches';
import { FollowingCache } from './following-cache';
import { Follows } from './follows';
import { LinkWriter } from './link-writer';
import { Listing } from './listing';
import { openPeopleStream, type PeopleStream } from './people-stream';
import { UserSearchResolver } from './search.resolver';
import { Suggestions } from './suggestions';
import { MembersResolver } from './teams/members.resolver';
import { TeamResolver } from './teams/team.resolver';
import { Teams } from './teams/teams';
import { UserConnectionResolver, UserListResolver } from './user-list.resolver';
import { UserLists } from './user-lists';
import { UserSearch } from './user-search';
import { UserResolver } from './user.resolver';
import { Users } from './users';

export interface People extends Feature {
  stream: PeopleStream;
  users: Users;
  editJobs: EditJobs;
  admission: Admission;
  follows: Follows;
  blocks: Blocks;
  following: FollowingCache;
  teams: Teams;
}

export function createPeople(
  platform: Platform,
  limits: Limits,
  streams: Streams,
  watchers: Watchers,
  jobs: Jobs,
): People {
  const stream = openPeopleStream(streams, platform.keys);
  const editJobs = new EditJobs(jobs);
  const users = new Users(stream, platform, editJobs, limits.actions);
  const follows = new Follows(new LinkWriter(stream, jobs), users, platform.database, limits.actions);
  editJobs.add(
    jobs.define('requests', (userId, signal) => follows.syncRequests(userId, signal)),
    (before, after) => before.private && !after.private,
  );
  const blocks = new Blocks(platform.database);
  const following = new FollowingCache(stream, platform, limits.heavyWork);
  const listing = new Listing(users, blocks);
  const lists = new UserLists(platform.database, users, follows, blocks, listing);
  const watches = new FollowerWatches(stream, users, follows, watchers);
  const teams = new Teams(stream, platform.database, streams, jobs);
  return {
    stream,
    users,
    editJobs,
    admission: new Admission(users, stream, platform),
    follows,
    blocks,
    following,
    teams,
    resolvers: [
      new UserResolver(users),
      new FollowResolver(follows, blocks, following, watches),
      new UserListResolver(lists),
      new UserConnectionResolver(lists),
      new UserSearchResolver(
        new UserSearch(platform.database, users, listing),
        new Suggestions(platform.database, listing),
      ),
      new TeamResolver(teams),
      new MembersResolver(lists),
    ],
    eraseUser: (userId) => teams.eraseUser(userId),
  };
}

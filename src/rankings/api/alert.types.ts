import { Field, InputType, Int, ObjectType } from 'type-graphql';
import { Period } from '../../graphql/period';
import type { Alert } from '../model/alert';
import { Audience } from '../model/audience';

@ObjectType('Alert', { description: 'AlertInput explains it.' })
export class AlertType {
  @Field(() => Period) period!: Period;
  @Field(() => Audience) among!: Audience;
  @Field(() => Int) withinTop!: number;
  @Field(() => Int) quietSeconds!: number;
}

@InputType({
  description: 'Sends the webhook rank.overtaken, so that the app can tell a user who is offline.',
})
export class AlertInput implements Alert {
  @Field(() => Period, { description: 'Any that the board has but HOT.' }) period!: Period;

  @Field(() => Audience, { defaultValue: 'EVERYONE', description: 'EVERYONE, MUTUALS or LEAGUE.' })
  among!: Audience;

  @Field(() => Int, {
    defaultValue: 100,
    description: '1 to 1,000. Only for a user who was among the first this many entries.',
  })
  withinTop!: number;

  @Field(() => Int, {
    defaultValue: 3600,
    description: 'The least time between two alerts to one user from one board.',
  })
  quietSeconds!: number;
}

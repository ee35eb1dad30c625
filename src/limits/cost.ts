// Works out what an operation costs before it runs. A field costs what its @Cost declares, or else what is usual
// for its kind, times the sizes of the lists around it.
import {
  getNamedType,
  getNullableType,
  isLeafType,
  isListType,
  Kind,
  valueFromASTUntyped,
  type GraphQLArgument,
  type GraphQLField,
  type GraphQLObjectType,
  type OperationDefinitionNode,
  type FieldNode,
} from 'graphql';
import { COSTS, traitsOf } from '../graphql/decorators';
import { MAX_PAGE_SIZE } from '../graphql/paging';
import { MAX_BATCH } from '../platform/checks';
import { groupBy } from '../platform/collections';
import { REQUEST_COST } from './request-limits';

/** One key of the response, for one type of parent. */
export interface TypedSelection {
  node: FieldNode;
  parent: GraphQLObjectType;
  field: GraphQLField<unknown, unknown>;
  isRepeated: boolean;
  children: TypedSelection[];
}

type Variables = Readonly<Record<string, unknown>>;
type Measure = (variables: Variables) => number;

/** Every object in a list costs this much, beside its fields. */
const ITEM_COST = 0.2;
/** For each item of a batch, and each row of a connection: it is read whichever fields are selected. */
const ROW_COST = 1;
const PAGE_SIZE_ARGUMENTS = new Set(['first', 'pageSize', 'size', 'maxClusters']);
/** The length that is assumed of a list that no argument sizes. */
const USUAL_LENGTH = 7;
const INTROSPECTION_LENGTHS: Record<string, number> = { '__Schema.types': 80, '__Type.fields': 5 };

/**
 * Returns what the operation costs with given variables, which need not have been checked. Fields under
 * `@skip` and `@include` count as if selected.
 */
export function compileCost(operation: OperationDefinitionNode, selections: TypedSelection[]): Measure {
  const defaults = new Map(
    operation.variableDefinitions?.map(({ variable, defaultValue }) => [
      variable.name.value,
      defaultValue && valueFromASTUntyped(defaultValue),
    ]),
  );

  const measure = (node: FieldNode, argument: GraphQLArgument, of: (value: unknown) => number): Measure => {
    const given = node.arguments?.find(({ name }) => name.value === argument.name)?.value;
    if (given?.kind === Kind.VARIABLE) {
      const name = given.name.value;
      const fallback = defaults.get(name) ?? argument.defaultValue;
      return (variables) => of(Object.hasOwn(variables, name) ? variables[name] : fallback);
    }
    const constant = of(given ? valueFromASTUntyped(given) : argument.defaultValue);
    return () => constant;
  };

  /** `pageSize` is the parent's: a connection's `first` sizes its `edges`. */
  const compile = ({ node, parent, field, children }: TypedSelection, pageSize?: Measure): Measure => {
    const {
      points = usualCost(parent, field),
      byArgument,
      maxPageSize = MAX_PAGE_SIZE,
    } = traitsOf(field).cost ?? {};
    const extras: Measure[] = [];
    let size: Measure | undefined;
    for (const argument of field.args) {
      const isBatch = isListType(getNullableType(argument.type));
      const pointsFor = byArgument?.[argument.name];
      if (pointsFor) {
        extras.push(measure(node, argument, pointsFor));
      } else if (isBatch || PAGE_SIZE_ARGUMENTS.has(argument.name)) {
        // A larger size costs no more, because the resolver refuses it, and with a clearer message.
        const max = isBatch ? MAX_BATCH : maxPageSize;
        const rows = measure(node, argument, (value) =>
          clamp(Array.isArray(value) ? value.length : value, max),
        );
        if (isBatch || argument.name === 'first') extras.push((variables) => rows(variables) * ROW_COST);
        size = rows;
      }
    }

    if (children.length === 0 || !isListType(getNullableType(field.type))) {
      const parts = [...extras, ...compileAll(children, size)];
      return (variables) => points + sum(parts, variables);
    }
    const usualLength = parent.name.startsWith('__')
      ? (INTROSPECTION_LENGTHS[`${parent.name}.${field.name}`] ?? 1)
      : USUAL_LENGTH;
    const length = size ?? pageSize ?? ((): number => usualLength);
    const parts = compileAll(children);
    return (variables) =>
      points + sum(extras, variables) + length(variables) * (ITEM_COST + sum(parts, variables));
  };

  /** An interface costs as much as its dearest type. */
  const compileAll = (siblings: TypedSelection[], pageSize?: Measure): Measure[] => {
    const byType = [...groupBy(siblings, ({ parent }) => parent).values()].map((ofType) =>
      ofType.map((selection) => compile(selection, pageSize)),
    );
    if (byType.length <= 1) return byType.flat();
    return [(variables) => Math.max(...byType.map((parts) => sum(parts, variables)))];
  };

  const parts = compileAll(selections);
  return (variables) => Math.round(REQUEST_COST + sum(parts, variables));
}

function usualCost(parent: GraphQLObjectType, field: TypedSelection['field']): number {
  if (field.name.startsWith('__') || parent.name.startsWith('__')) return 0.1;
  if (parent.name === 'Mutation') return COSTS.query;
  if (parent.name === 'Query' || parent.name === 'Subscription') return 5;
  const type = getNamedType(field.type);
  if (type.name === 'JSONObject') return 2;
  const isPlainValue = !field.resolve || (isLeafType(type) && traitsOf(field).repeatable);
  return isPlainValue ? 0.1 : 1;
}

function clamp(value: unknown, max: number): number {
  return typeof value === 'number' ? Math.max(1, Math.min(value, max)) : 1;
}

function sum(parts: Measure[], variables: Variables): number {
  let total = 0;
  for (const part of parts) total += part(variables);
  return total;
}

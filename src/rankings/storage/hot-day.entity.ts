import { Column, Entity } from 'typeorm';

/**
 * A day whose HOT rankings writes keep up to date. A score counts in those of up to 31 days, most of which nobody
 * will ever read. So a day gets its row, under the stream's lock, only before its ranking is first loaded.
 */
@Entity('hot_days')
export class HotDayEntity {
  @Column('int', { name: 'board', primary: true }) boardSerial!: number;
  @Column('char', { primary: true }) day!: string;
}
